/** What is stored about a query: its plan, its options and the data sources it names. */
@NullMarked
package dev.streamq.plan;

import org.jspecify.annotations.NullMarked;
