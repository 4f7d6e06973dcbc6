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

  <artifactId>zeph-cli-sidecar</artifactId>
  <description>The controller and trustee daemons, their operators' commands, and the controller archive.</description>

  <properties>
    <module.name>io.zeph.cli.sidecar</module.name>
    <controller.archive.skip>false</controller.archive.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.zeph</groupId>
      <artifactId>zeph-cli-http</artifactId>
    </dependency>
    <dependency>
      <groupId>io.zeph</groupId>
      <artifactId>zeph-controller</artifactId>
    </dependency>
    <dependency>
      <groupId>io.zeph</groupId>
      <artifactId>zeph-reader</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.dataformat</groupId>
      <artifactId>jackson-dataformat-csv</artifactId>
    </dependency>
    <dependency>
      <groupId>org.xerial</groupId>
      <artifactId>sqlite-jdbc</artifactId>
    </dependency>
    <dependency>
      <groupId>org.postgresql</groupId>
      <artifactId>postgresql</artifactId>
      <scope>runtime</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- The process that holds master secrets loads no transformer and no broker. -->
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
                    <exclude>org.rocksdb</exclude>
                    <exclude>org.scala-lang</exclude>
                  </excludes>
                  <includes>
                    <include>io.zeph:zeph-crypto</include>
                    <include>io.zeph:zeph-shared</include>
                    <include>io.zeph:zeph-query</include>
                    <include>io.zeph:zeph-party</include>
                    <include>io.zeph:zeph-controller</include>
                    <include>io.zeph:zeph-reader</include>
                    <include>io.zeph:zeph-cli-http</include>
                    <include>org.apache.kafka:kafka-clients</include>
                  </includes>
                </bannedDependencies>
              </rules>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-assembly-plugin</artifactId>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>single</goal>
            </goals>
            <configuration>
              <finalName>zeph-controller-${project.version}</finalName>
              <formats>
                <format>tar.gz</format>
              </formats>
              <skipAssembly>${controller.archive.skip}</skipAssembly>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
