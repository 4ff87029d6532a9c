package dev.sievesync.job.testing;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.platform.commons.support.AnnotationSupport;

/**
 * A test of something that only some servers have. It runs when any of them is under test, and is
 * tagged as {@link AlsoOnNewest} is, so that CI runs it on the system's servers or on the newest.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
@Tag(AlsoOnNewest.TAG)
@ExtendWith(OnlyOn.Condition.class)
public @interface OnlyOn {
  ServerVersion[] value();

  /** Applies the annotation. */
  final class Condition implements ExecutionCondition {
    @Override
    public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext context) {
      return AnnotationSupport.findAnnotation(context.getElement(), OnlyOn.class)
          .map(only -> List.of(only.value()))
          .filter(servers -> servers.stream().noneMatch(ServerVersion::isUnderTest))
          .map(servers -> ConditionEvaluationResult.disabled("It is about " + servers))
          .orElse(ConditionEvaluationResult.enabled("Its server is under test"));
    }
  }
}
