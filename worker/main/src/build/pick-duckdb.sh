#!/bin/sh
# Makes the layer of a worker image that holds DuckDB's library for the image's processor, beside the driver's jar.
#
#   pick-duckdb.sh IMAGE.tar LIBRARIES FOLDER
set -eu
architecture=$(tar -xOf "$1" config.json | sed -n 's/.*"architecture":"\([^"]*\)".*/\1/p')
library=$2/libduckdb_java.so_linux_$architecture
if [ ! -e "$library" ]; then
  echo "[ERROR] DuckDB has no library for linux/$architecture." >&2
  exit 1
fi
rm -rf "$3"
mkdir -p "$3/bellows/app/libs"
cp -p "$library" "$3/bellows/app/libs"
