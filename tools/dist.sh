#!/bin/sh
# Builds out/lark_*.tar.gz, with the locked crates vendored and credited, from the files that git tracks.
set -e
stage=out/dist/lark
rm -rf out/dist out/lark_*.tar.gz
mkdir -p "$stage"
git ls-files | tar -c -T - | tar -x -C "$stage"

(
  cd "$stage/src/rust"
  cargo vendor --locked --quiet vendor > /dev/null
  Rscript ../../tools/copyrights.R vendor >> ../../inst/COPYRIGHTS
  tar -cJf vendor.tar.xz vendor
  rm -r vendor
)

cd out
R CMD build dist/lark
size=$(cat lark_*.tar.gz | wc -c)
echo "The tarball has $size bytes."
[ "$size" -lt 10000000 ]
