<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.zeph</groupId>
    <artifactId>zeph-parent</artifactId>
    <version>0.2.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>zeph-cli-local</artifactId>
  <description>A whole deployment in one process: the embedded broker, replay and the demo.</description>

  <properties>
    <module.name>io.zeph.cli.local</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.zeph</groupId>
      <artifactId>zeph-cli-sidecar</artifactId>
    </dependency>
    <dependency>
      <groupId>io.zeph</groupId>
      <artifactId>zeph-cli-transformer</artifactId>
    </dependency>
    <dependency>
      <groupId>io.zeph</groupId>
      <artifactId>zeph-cli-import</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka_2.13</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-metadata</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-server</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-server-common</artifactId>
    </dependency>
  </dependencies>
</project>
