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

  <artifactId>zeph-cli-transformer</artifactId>
  <description>The server daemon, its console, and analysts' commands.</description>

  <properties>
    <module.name>io.zeph.cli.transformer</module.name>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.zeph</groupId>
      <artifactId>zeph-cli-http</artifactId>
    </dependency>
    <dependency>
      <groupId>io.zeph</groupId>
      <artifactId>zeph-server</artifactId>
    </dependency>
    <dependency>
      <groupId>io.zeph</groupId>
      <artifactId>zeph-reader</artifactId>
    </dependency>
    <dependency>
      <groupId>org.webjars.npm</groupId>
      <artifactId>uplot</artifactId>
      <!-- PageRoutes and package.json name this version too. -->
      <version>1.6.30</version>
      <scope>runtime</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- The server holds no code of an owner or a device, and no broker. -->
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
                    <exclude>org.scala-lang</exclude>
                  </excludes>
                  <includes>
                    <include>io.zeph:zeph-crypto</include>
                    <include>io.zeph:zeph-shared</include>
                    <include>io.zeph:zeph-query</include>
                    <include>io.zeph:zeph-server</include>
                    <include>io.zeph:zeph-reader</include>
                    <include>io.zeph:zeph-cli-http</include>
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
