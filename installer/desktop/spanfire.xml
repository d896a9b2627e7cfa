<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-spanfire">
    <comment>Spanfire workspace</comment>
    <sub-class-of type="application/vnd.sqlite3"/>
    <icon name="spanfire"/>
    <glob pattern="*.spanfire"/>
    <!-- SQLite's application_id. The priority is above that of a plain database. -->
    <magic priority="80">
      <match type="string" offset="0" value="SQLite format 3">
        <match type="string" offset="68" value="SpFi"/>
      </match>
    </magic>
  </mime-type>
  <mime-type type="application/x-pprof">
    <comment>pprof profile</comment>
    <sub-class-of type="application/gzip"/>
    <icon name="spanfire"/>
    <glob pattern="*.pprof"/>
    <glob pattern="*.pprof.gz" weight="60"/>
    <!-- As go tool pprof names what it has fetched. -->
    <glob pattern="*.pb.gz" weight="60"/>
  </mime-type>
  <mime-type type="application/x-java-flight-recording">
    <comment>Java Flight Recorder recording</comment>
    <icon name="spanfire"/>
    <glob pattern="*.jfr"/>
  </mime-type>
  <mime-type type="application/x-cpuprofile">
    <comment>V8 CPU profile</comment>
    <sub-class-of type="application/json"/>
    <icon name="spanfire"/>
    <glob pattern="*.cpuprofile"/>
  </mime-type>
  <mime-type type="application/x-pstats">
    <comment>Python profile</comment>
    <icon name="spanfire"/>
    <glob pattern="*.pstats"/>
  </mime-type>
  <!-- These two have the names that Hotspot and KCachegrind give them. -->
  <mime-type type="application/x-perf-data">
    <comment>perf recording</comment>
    <glob pattern="perf.data"/>
    <glob pattern="perf.data.old"/>
    <magic>
      <match type="string" offset="0" value="PERFILE2"/>
    </magic>
  </mime-type>
  <mime-type type="application/x-kcachegrind">
    <comment>Callgrind profile</comment>
    <glob pattern="callgrind.out*"/>
    <glob pattern="cachegrind.out*"/>
  </mime-type>
</mime-info>
