<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.tarn</groupId>
    <artifactId>tarn</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>tarn-kudu</artifactId>
  <description>The Kudu store.</description>

  <dependencies>
    <dependency>
      <groupId>dev.tarn</groupId>
      <artifactId>tarn-core</artifactId>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.kudu</groupId>
      <artifactId>kudu-client</artifactId>
      <version>1.18.1</version>
    </dependency>
  </dependencies>

  <profiles>
    <!-- A build without tests then needs neither Kudu's servers nor a jar of tests. -->
    <profile>
      <id>tests</id>
      <activation>
        <property>
          <name>!maven.test.skip</name>
        </property>
      </activation>
      <dependencies>
        <dependency>
          <groupId>dev.tarn</groupId>
          <artifactId>tarn-engine</artifactId>
          <scope>test</scope>
        </dependency>
        <dependency>
          <groupId>dev.tarn</groupId>
          <artifactId>tarn-ingest</artifactId>
          <scope>test</scope>
        </dependency>
        <dependency>
          <groupId>dev.tarn</groupId>
          <artifactId>tarn-kudu-local</artifactId>
          <scope>test</scope>
        </dependency>
        <dependency>
          <groupId>dev.tarn</groupId>
          <artifactId>tarn-lake</artifactId>
          <scope>test</scope>
        </dependency>
        <dependency>
          <groupId>dev.tarn</groupId>
          <artifactId>tarn-engine</artifactId>
          <version>${project.version}</version>
          <type>test-jar</type>
          <scope>test</scope>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
