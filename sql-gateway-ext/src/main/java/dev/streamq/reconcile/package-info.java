/** Makes the cluster agree with the registry: observe, decide, act, one small step at a time. */
@NullMarked
package dev.streamq.reconcile;

import org.jspecify.annotations.NullMarked;
