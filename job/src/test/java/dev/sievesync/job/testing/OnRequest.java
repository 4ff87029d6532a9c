package dev.sievesync.job.testing;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Slow stories that other pairs of engines or quicker tests cover, and that this pair runs only
 * with {@code -Dsievesync.everyStory} or on a real server.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
@ExtendWith(OnRequest.Condition.class)
public @interface OnRequest {
  /** The names of nested classes, or the starts of methods' names. */
  String[] value();

  /** Applies the annotation. */
  final class Condition implements ExecutionCondition {
    @Override
    public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
      ExtensionContext pair = context;
      while (!pair.getRequiredTestClass().isAnnotationPresent(OnRequest.class)) {
        pair = pair.getParent().orElseThrow();
      }
      boolean slow =
          Stream.of(pair.getRequiredTestClass().getAnnotation(OnRequest.class).value())
              .anyMatch(context.getDisplayName()::startsWith);
      return slow && !Boolean.getBoolean("sievesync.everyStory") && !ExternalServer.isAnyGiven()
          ? ConditionEvaluationResult.disabled("It runs with -Dsievesync.everyStory")
          : ConditionEvaluationResult.enabled("It is not left for a request");
    }
  }
}
