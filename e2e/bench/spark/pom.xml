<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>dev.bellows</groupId>
  <artifactId>bellows-bench-spark</artifactId>
  <version>0</version>
  <description>Fetches the peer of the batch benchmark. It is no part of the build</description>

  <dependencies>
    <dependency>
      <groupId>org.apache.spark</groupId>
      <artifactId>spark-sql_2.13</artifactId>
      <version>4.3.0</version>
    </dependency>
  </dependencies>
</project>
