<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.streamq</groupId>
    <artifactId>streamq-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>it-tests</artifactId>
  <description>Black-box, crash and conformance tests, and benchmarks</description>

  <dependencies>
    <dependency>
      <groupId>dev.streamq</groupId>
      <artifactId>standalone</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-test-utils</artifactId>
      <version>${flink.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-connector-test-utils</artifactId>
      <version>${flink.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-sql-jdbc-driver</artifactId>
      <version>${flink.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-streams</artifactId>
      <version>${kafka.version}</version>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <!-- It clashes with Flink's fork. The benchmark gives it to Kafka Streams alone. -->
          <groupId>org.rocksdb</groupId>
          <artifactId>rocksdbjni</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.testcontainers</groupId>
      <artifactId>kafka</artifactId>
      <version>1.21.4</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <version>4.3.0</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.4.1</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <properties>
    <!-- Long runs are asked for with the profiles below. -->
    <streamq.excluded>bench | fixtures</streamq.excluded>
    <!-- The tests that need other programs. A profile lets them in by naming a tag that no test has. -->
    <streamq.excluded.postgres>postgres</streamq.excluded.postgres>
    <streamq.excluded.browser>browser</streamq.excluded.browser>
    <streamq.long>false</streamq.long>
    <!-- The tests mostly wait, so two JVMs, each with its own clusters, share even two cores well. -->
    <streamq.forks>2</streamq.forks>
    <maven.install.skip>true</maven.install.skip>
  </properties>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration><skipIfEmpty>true</skipIfEmpty></configuration>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <!-- For bin/bench. -->
            <phase>package</phase>
            <goals>
              <goal>build-classpath</goal>
              <goal>copy</goal>
            </goals>
            <configuration>
              <outputFile>${project.build.directory}/bench/classpath</outputFile>
              <outputDirectory>${project.build.directory}/bench</outputDirectory>
              <artifactItems>
                <artifactItem>
                  <groupId>org.rocksdb</groupId>
                  <artifactId>rocksdbjni</artifactId>
                  <version>10.1.3</version>
                  <destFileName>rocksdbjni.jar</destFileName>
                </artifactItem>
              </artifactItems>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <forkCount>${streamq.forks}</forkCount>
          <excludedGroups>${streamq.excluded} | ${streamq.excluded.postgres} | ${streamq.excluded.browser}</excludedGroups>
          <systemPropertyVariables>
            <streamq.root>${maven.multiModuleProjectDirectory}</streamq.root>
            <streamq.long>${streamq.long}</streamq.long>
            <streamq.scratch>${project.build.directory}/it/${surefire.forkNumber}</streamq.scratch>
            <streamq.log.file>${project.build.directory}/it/${surefire.forkNumber}/tests.log</streamq.log.file>
            <log4j2.configurationFile>classpath:dev/streamq/embedded/log4j2-file.properties</log4j2.configurationFile>
          </systemPropertyVariables>
        </configuration>
        <executions>
          <execution>
            <!-- These tests run the jars that the other modules package. -->
            <id>default-test</id>
            <phase>integration-test</phase>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <!-- Adds the tests that need PostgreSQL's server programs. -->
      <id>postgres</id>
      <properties>
        <streamq.excluded.postgres>nothing</streamq.excluded.postgres>
      </properties>
    </profile>
    <profile>
      <!-- Adds the tests that need chromium and chromedriver on the PATH. -->
      <id>browser</id>
      <properties>
        <streamq.excluded.browser>nothing</streamq.excluded.browser>
      </properties>
    </profile>
    <profile>
      <id>chaos</id>
      <properties>
        <groups>chaos</groups>
        <streamq.forks>1</streamq.forks>
        <streamq.long>true</streamq.long>
      </properties>
    </profile>
    <profile>
      <id>replays</id>
      <properties>
        <groups>replays</groups>
        <streamq.forks>1</streamq.forks>
        <streamq.long>true</streamq.long>
      </properties>
    </profile>
    <profile>
      <id>leaks</id>
      <properties>
        <groups>leaks</groups>
        <streamq.forks>1</streamq.forks>
        <streamq.long>true</streamq.long>
      </properties>
    </profile>
    <profile>
      <id>bench</id>
      <properties>
        <groups>bench</groups>
        <streamq.forks>1</streamq.forks>
        <streamq.excluded>fixtures</streamq.excluded>
      </properties>
    </profile>
    <profile>
      <id>fixtures</id>
      <properties>
        <groups>fixtures</groups>
        <streamq.forks>1</streamq.forks>
        <streamq.excluded>bench</streamq.excluded>
      </properties>
    </profile>
  </profiles>
</project>
