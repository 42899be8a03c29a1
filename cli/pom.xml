<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.bellows</groupId>
    <artifactId>bellows</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>bellows-cli</artifactId>
  <description>The bellows command</description>

  <dependencies>
    <dependency>
      <groupId>dev.bellows</groupId>
      <artifactId>bellows-controller</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.bellows</groupId>
      <artifactId>bellows-worker-main</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.bellows</groupId>
      <artifactId>bellows-broker</artifactId>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
