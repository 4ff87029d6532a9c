package dev.sievesync.job.relational.ledger;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sievesync.job.config.Mode;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PhaseTest {
  @Test
  void aCopyLeadsToFollowingOrInAJobWithNoLogToDone() {
    assertThat(after(Phase.COPYING, Mode.FULL_AND_INCREMENTAL))
        .containsExactly(Phase.INDEXING, Phase.MERGING, Phase.FOLLOWING);
    assertThat(after(Phase.INDEXING, Mode.INCREMENTAL))
        .containsExactly(Phase.MERGING, Phase.FOLLOWING);
    assertThat(after(Phase.COPYING, Mode.FULL)).containsExactly(Phase.INDEXING, Phase.DONE);
  }

  @ParameterizedTest
  @CsvSource({"WAITING", "FOLLOWING", "DONE", "RETIRED"})
  void onlyANewPlanEnds(Phase phase) {
    assertThatThrownBy(() -> phase.next(Mode.FULL_AND_INCREMENTAL))
        .hasMessageContaining("Only a new plan");
  }

  /** A change that is dropped once the copy has begun, or applied before it has ended, is lost. */
  @Test
  void fromTheCopyOnEveryChangeIsKeptAndNoneOvertakesIt() {
    assertThat(Phase.COPYING.changes()).isEqualTo(Phase.Changes.PARKED);
    assertThat(after(Phase.COPYING, Mode.FULL_AND_INCREMENTAL))
        .map(Phase::changes)
        .containsExactly(
            Phase.Changes.PARKED, Phase.Changes.APPLIED_AFTER_PARKED, Phase.Changes.APPLIED);
    assertThat(Stream.of(Phase.values()).filter(phase -> phase.changes() == Phase.Changes.DROPPED))
        .containsExactly(Phase.WAITING, Phase.DONE, Phase.RETIRED);
  }

  private static List<Phase> after(Phase first, Mode mode) {
    List<Phase> phases = new ArrayList<>();
    for (Phase phase = first; phase.isUnfinished(); ) {
      phase = phase.next(mode);
      phases.add(phase);
    }
    return phases;
  }
}
