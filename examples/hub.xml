<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- 64 hosts whose traffic all shares 100 Mb/s -->
<platform version="4.1">
  <zone id="world" routing="Full">
    <cluster id="c" prefix="n" suffix="" radical="0-63" speed="50Gf" bw="1Gbps" lat="5us" bb_bw="100Mbps" bb_lat="0"/>
  </zone>
</platform>
