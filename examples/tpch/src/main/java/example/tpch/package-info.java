/** Makes the input of the TPC-H examples. */
@NullMarked
package example.tpch;

import org.jspecify.annotations.NullMarked;
