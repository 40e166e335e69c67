<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<!-- 1,024 hosts on one 10 Gb/s Ethernet switch -->
<platform version="4.1">
  <zone id="world" routing="Full">
    <cluster id="c" prefix="n" suffix="" radical="0-1023" speed="50Gf" bw="10Gbps" lat="5us"/>
  </zone>
</platform>
