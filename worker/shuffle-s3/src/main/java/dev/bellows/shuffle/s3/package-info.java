/** S3 and stores like it, as a shuffle service and as the home of {@code s3://} paths. */
@NullMarked
package dev.bellows.shuffle.s3;

import org.jspecify.annotations.NullMarked;
