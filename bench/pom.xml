<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.drover</groupId>
    <artifactId>drover-parent</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>drover-bench</artifactId>
  <description>The benchmarks, which bin/bench runs from source; Maven only compiles and lints them</description>

  <dependencies>
    <dependency>
      <groupId>dev.drover</groupId>
      <artifactId>drover-server</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
