/** Questions to a broker about its topics, each answered or failed within a time limit. */
@NullMarked
package dev.streamq.connector.admin;

import org.jspecify.annotations.NullMarked;
