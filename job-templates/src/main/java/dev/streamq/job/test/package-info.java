/** Runs the tests of a folder of queries, with no broker and no database. */
@NullMarked
package dev.streamq.job.test;

import org.jspecify.annotations.NullMarked;
