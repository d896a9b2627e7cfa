<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.spanfire.Spanfire</id>
  <name>Spanfire</name>
  <summary>Flame graphs linked to traces</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>GPL-3.0-or-later</project_license>
  <description>
    <p>
      Spanfire is an explorer for profiles and traces. Click a span to see the flame graph of the
      samples that ran in it, compare two versions per request, or let it say what broke.
    </p>
    <p>
      It opens pprof, OTLP, Java Flight Recorder and other files, and receives live data from an
      OpenTelemetry Collector or SDK. Everything goes into one file that you can pass on.
    </p>
  </description>
  <launchable type="desktop-id">spanfire.desktop</launchable>
  <provides>
    <binary>spanfire</binary>
    <mediatype>application/x-spanfire</mediatype>
    <mediatype>application/x-pprof</mediatype>
    <mediatype>application/x-java-flight-recording</mediatype>
    <mediatype>application/x-cpuprofile</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
