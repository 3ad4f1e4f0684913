/** Brings an updating result up to date when a replay has rebuilt its state. */
@NullMarked
package dev.streamq.runtime.replay;

import org.jspecify.annotations.NullMarked;
