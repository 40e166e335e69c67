-- 100 Gb/s InfiniBand (EDR), a fat tree of 36-port switches
--
-- The data rate is that of four EDR lanes in the InfiniBand specification. A packet carries 4096 bytes of payload in
-- about 4126 on the wire, which gives the bandwidth factor. Latencies, overheads, the eager limit and the hosts are
-- estimates, not measurements; a small message takes about 1 us within a leaf.
local leaves, per_leaf = parameter("leaves", 36), parameter("hosts_per_leaf", 18)
local spines = parameter("spines", per_leaf)

config {
  ["network/model"] = "raw",
  ["network/latency-factor"] = "0:1;16384:3",
  ["network/bandwidth-factor"] = 0.99,
  ["smpi/async-small-thresh"] = 16384,
  ["smpi/send-is-detached-thresh"] = 16384,
  ["smpi/os"] = "0:2.5e-7:5e-11",
  ["smpi/ois"] = "0:2.5e-7:5e-11",
  ["smpi/or"] = "0:2.5e-7:5e-11",
}

cluster {
  id = "infiniband", prefix = "n", suffix = "", radical = "0-" .. leaves * per_leaf - 1,
  speed = parameter("speed", "50Gf"), core = parameter("cores", 32),
  topology = "FAT_TREE", topo_parameters = ("2;%d,%d;1,%d;1,1"):format(per_leaf, leaves, spines),
  bw = "100Gbps", lat = "250ns",
  loopback_bw = "10GBps", loopback_lat = "100ns",
}
