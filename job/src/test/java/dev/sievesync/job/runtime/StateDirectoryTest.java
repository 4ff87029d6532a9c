package dev.sievesync.job.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.io.FileUtils;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.checkpoint.metadata.CheckpointMetadata;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.state.OperatorStreamStateHandle;
import org.apache.flink.runtime.state.filesystem.RelativeFileStateHandle;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StateDirectoryTest {
  @TempDir Path home;

  @Test
  void theLatestCheckpointIsFoundWhileFlinkRemovesAnOlderOne() throws IOException {
    StateDirectory state = new StateDirectory(ServerlessJob.in(home));
    Path folder = Path.of(URI.create(state.folderOf("first")));
    Path older = checkpoint(folder, 1);

    for (int id = 2; id < 500; id++) {
      Path latest = checkpoint(folder, id);
      Path subsumed = older;
      CompletableFuture<Boolean> cleanUp =
          CompletableFuture.supplyAsync(() -> FileUtils.deleteQuietly(subsumed.toFile()));

      assertThat(state.keepLatest("first").orElseThrow()).endsWith("/chk-" + id);
      cleanUp.join();
      assertThat(folder.toFile().list()).containsExactly("chk-" + id);
      older = latest;
    }
  }

  /** It names a file beside its metadata, for which loading it looks for the folder once more. */
  private static Path checkpoint(Path folder, long id) throws IOException {
    OperatorState operator = new OperatorState(null, null, new OperatorID(), 1, 1);
    RelativeFileStateHandle file =
        new RelativeFileStateHandle(new org.apache.flink.core.fs.Path("rows"), "rows", 1);
    operator.putState(
        0,
        OperatorSubtaskState.builder()
            .setRawOperatorState(new OperatorStreamStateHandle(Map.of(), file))
            .build());
    Path checkpoint = Files.createDirectories(folder.resolve("chk-" + id));
    try (OutputStream out = Files.newOutputStream(checkpoint.resolve("_metadata"))) {
      Checkpoints.storeCheckpointMetadata(
          new CheckpointMetadata(id, List.of(operator), List.of()), out);
    }
    return checkpoint;
  }
}
