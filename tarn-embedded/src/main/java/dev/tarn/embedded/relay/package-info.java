/**
 * Lets other processes write a warehouse's tables through its server. They then share the server's
 * key indexes, which would otherwise be built again each time a table changed hands.
 */
@NullMarked
package dev.tarn.embedded.relay;

import org.jspecify.annotations.NullMarked;
