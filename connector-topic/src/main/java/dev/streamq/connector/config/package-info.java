/** What to read and how to connect, checked before any client is made. */
@NullMarked
package dev.streamq.connector.config;

import org.jspecify.annotations.NullMarked;
