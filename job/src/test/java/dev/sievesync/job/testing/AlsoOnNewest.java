package dev.sievesync.job.testing;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Tag;

/** A test that CI runs a second time, on Oracle MySQL and the newest PostgreSQL and Redis. */
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
@Tag(AlsoOnNewest.TAG)
public @interface AlsoOnNewest {
  String TAG = "newest";
}
