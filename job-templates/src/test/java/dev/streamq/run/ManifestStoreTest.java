package dev.streamq.run;

class ManifestStoreTest {
  private static final String VERSION_1 = """
      {"formatVersion":1,"queryId":"0123456789abcdef01234567","name":"q","attempt":2,"plan":"{}",\
      "lineage":{"generation":1,"readFrom":{"value":"EARLIEST"}},"started":{"generation":1,"checkpointed":true},\
      "transactionalClusters":[{"dataSource":"s","properties":{}}]}""";
  private static final Manifest MANIFEST = new Manifest("0123456789abcdef01234567", "q", 2, "{}", new Lineage(1, ReadFrom.EARLIEST), new Started(1, true), List.of(KafkaCluster.of("s")));

  @TempDir Path directory;

  @Test void readsVersion1AndPassesOverAWriteThatWasCutShort() throws IOException {
    Files.writeString(directory.resolve("manifest-9.json"), VERSION_1);
    Files.writeString(directory.resolve("manifest-10.json"), "");

    assertThat(store().load()).contains(MANIFEST);
  }

  @Test void ofTwoRacingCommandsOnlyOneMayWrite() {
    ManifestStore first = store();
    ManifestStore second = store();
    assertThat(List.of(first.load(), second.load())).allMatch(Optional::isEmpty);

    first.save(MANIFEST);

    assertThatThrownBy(() -> second.save(MANIFEST)).hasMessageContaining("Another command");
    assertThat(store().load()).contains(MANIFEST);
  }

  @Test void checkpointsWithoutAManifestAreNoFreshStart() throws IOException {
    Files.createDirectory(directory.resolve(MANIFEST.queryId()));

    assertThatThrownBy(() -> store().load()).hasMessageContaining("no manifest");
  }

  private ManifestStore store() { return new ManifestStore(Directories.qualified(directory.toString())); }
}
