<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.zeph</groupId>
    <artifactId>zeph-parent</artifactId>
    <version>0.2.0</version>
  </parent>

  <artifactId>zeph-bom</artifactId>
  <packaging>pom</packaging>
  <description>Keeps Zeph's libraries at one version.</description>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.zeph</groupId>
        <artifactId>zeph-crypto</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.zeph</groupId>
        <artifactId>zeph-shared</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.zeph</groupId>
        <artifactId>zeph-query</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.zeph</groupId>
        <artifactId>zeph-producer</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.zeph</groupId>
        <artifactId>zeph-party</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.zeph</groupId>
        <artifactId>zeph-controller</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.zeph</groupId>
        <artifactId>zeph-reader</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.zeph</groupId>
        <artifactId>zeph-server</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <plugins>
      <!-- Publishes it without the parent, whose versions of Kafka, JUnit and the rest would
           otherwise be forced on every project that imports it. -->
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>flatten-maven-plugin</artifactId>
        <version>1.7.3</version>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>flatten</goal>
            </goals>
            <configuration>
              <updatePomFile>true</updatePomFile>
              <outputDirectory>${project.build.directory}</outputDirectory>
              <pomElements>
                <description>keep</description>
                <dependencyManagement>interpolate</dependencyManagement>
              </pomElements>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
