<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>tarball</id>
  <formats>
    <format>tar.gz</format>
  </formats>

  <files>
    <file>
      <source>../bin/streamq</source>
      <outputDirectory>bin</outputDirectory>
      <fileMode>0755</fileMode>
    </file>
    <file>
      <source>../sql-gateway-ext/target/streamq-gateway.jar</source>
      <outputDirectory>flink</outputDirectory>
      <fileMode>0644</fileMode>
    </file>
  </files>

  <fileSets>
    <fileSet>
      <directory>..</directory>
      <outputDirectory/>
      <includes>
        <include>README.md</include>
        <include>CHANGELOG.md</include>
        <include>LICENSE</include>
        <include>NOTICE</include>
        <include>docs/**</include>
        <include>examples/**</include>
      </includes>
    </fileSet>
    <fileSet>
      <directory>${project.build.directory}/tarball</directory>
      <outputDirectory/>
    </fileSet>
  </fileSets>

  <dependencySets>
    <dependencySet>
      <outputDirectory>lib</outputDirectory>
      <scope>runtime</scope>
      <excludes>
        <!-- These are inside the jars of flink/. -->
        <exclude>dev.streamq:connector-topic</exclude>
        <exclude>dev.streamq:yql-language</exclude>
        <exclude>dev.streamq:yql-runtime</exclude>
        <exclude>dev.streamq:job-templates</exclude>
        <exclude>dev.streamq:sql-gateway-ext</exclude>
        <exclude>*:lz4-java</exclude>
        <exclude>com.github.luben:zstd-jni</exclude>
        <exclude>com.zaxxer:HikariCP</exclude>
        <exclude>io.airlift:aircompressor</exclude>
        <exclude>io.prometheus:*</exclude>
        <exclude>org.antlr:antlr4-runtime</exclude>
        <exclude>org.apache.parquet:*</exclude>
        <exclude>org.locationtech.jts:jts-core</exclude>
        <exclude>org.postgresql:postgresql</exclude>
        <exclude>org.webjars.npm:uplot</exclude>
        <exclude>org.webjars:ace</exclude>
        <exclude>org.xerial:sqlite-jdbc</exclude>
        <exclude>org.xerial.snappy:snappy-java</exclude>
        <!-- The build makes a copy with fewer native libraries. -->
        <exclude>com.ververica:frocksdbjni</exclude>
      </excludes>
    </dependencySet>
  </dependencySets>
</assembly>
