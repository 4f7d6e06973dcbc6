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

  <artifactId>zeph-cli-import</artifactId>
  <description>Reads CSV and JSON readings, and sends them as a device does.</description>

  <properties>
    <module.name>io.zeph.cli.importer</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.zeph</groupId>
      <artifactId>zeph-cli-http</artifactId>
    </dependency>
    <dependency>
      <groupId>io.zeph</groupId>
      <artifactId>zeph-producer</artifactId>
    </dependency>
    <dependency>
      <groupId>io.zeph</groupId>
      <artifactId>zeph-query</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.dataformat</groupId>
      <artifactId>jackson-dataformat-csv</artifactId>
    </dependency>
    <dependency>
      <groupId>commons-io</groupId>
      <artifactId>commons-io</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- It sees readings in the clear, so it holds no code of a server. -->
      <plugin>
        <artifactId>maven-enforcer-plugin</artifactId>
        <executions>
          <execution>
            <id>layers</id>
            <goals>
              <goal>enforce</goal>
            </goals>
            <configuration>
              <rules>
                <bannedDependencies>
                  <excludes>
                    <exclude>io.zeph</exclude>
                    <exclude>org.apache.kafka</exclude>
                  </excludes>
                  <includes>
                    <include>io.zeph:zeph-crypto</include>
                    <include>io.zeph:zeph-shared</include>
                    <include>io.zeph:zeph-query</include>
                    <include>io.zeph:zeph-producer</include>
                    <include>io.zeph:zeph-cli-http</include>
                    <include>org.apache.kafka:kafka-clients</include>
                  </includes>
                </bannedDependencies>
              </rules>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
