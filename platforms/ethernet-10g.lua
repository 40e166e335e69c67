-- 10 Gb/s Ethernet on one switch, with MPI over TCP
--
-- The line rate is that of IEEE 802.3ae. A frame of the standard size carries 1448 bytes of TCP payload in 1538 on
-- the wire, which gives the bandwidth factor. 64 KiB is the eager limit of Open MPI's TCP transport; a larger message
-- crosses the network three times. Latencies, overheads and the hosts are estimates, not measurements.
local hosts = parameter("hosts", 64)

config {
  ["network/model"] = "raw",
  ["network/latency-factor"] = "0:1;65536:3",
  ["network/bandwidth-factor"] = 0.941,
  ["smpi/async-small-thresh"] = 65536,
  ["smpi/send-is-detached-thresh"] = 65536,
  ["smpi/os"] = "0:3e-6:1e-10",
  ["smpi/ois"] = "0:3e-6:1e-10",
  ["smpi/or"] = "0:3e-6:1e-10",
}

cluster {
  id = "ethernet", prefix = "n", suffix = "", radical = "0-" .. hosts - 1,
  speed = parameter("speed", "50Gf"), core = parameter("cores", 16),
  bw = "10Gbps", lat = "6us",
  loopback_bw = "8GBps", loopback_lat = "200ns",
}
