/** Reads a folder of scripts, for {@code plan}, {@code apply} and {@code test}. */
@NullMarked
package dev.streamq.job.folder;

import org.jspecify.annotations.NullMarked;
