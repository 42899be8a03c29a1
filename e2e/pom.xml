<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.bellows</groupId>
    <artifactId>bellows</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>bellows-e2e</artifactId>
  <description>Tests of the images and the chart on a real cluster. The build compiles them; e2e/run runs them</description>

  <properties>
    <maven.jar.skipIfEmpty>true</maven.jar.skipIfEmpty>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.bellows</groupId>
      <artifactId>bellows-controller</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.platform</groupId>
      <artifactId>junit-platform-console</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
