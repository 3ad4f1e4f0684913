/** Kafka transactions that a checkpoint covers, and how to end them without their producer. */
@NullMarked
package dev.streamq.connector.transaction;

import org.jspecify.annotations.NullMarked;
