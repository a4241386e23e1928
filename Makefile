# Everything that is built goes to out/. See docs/development.md.

export LANG := C.UTF-8
export CARGO_TARGET_DIR ?= $(CURDIR)/out/target
export LARK_TARGET_DIR := $(CARGO_TARGET_DIR)

WITH_LARK := R_LIBS="$(CURDIR)/out/library"
CARGO_FLAGS := --manifest-path src/rust/Cargo.toml
CONDA := $(CURDIR)/out/conda
WITH_CONDA := PATH="$(CONDA)/bin:$$PATH" R_LIBS="$(CURDIR)/out/conda-library"

.PHONY: demo test install tools lint generate check calibrate conda portability bench figure2

demo: install
	sh tools/setup.sh MASS
	$(WITH_LARK) Rscript tools/demo.R out/demo.png

test: lint
	$(WITH_LARK) Rscript tools/generate.R --check
	cd out && rm -f lark_*.tar.gz && R CMD build .. && R CMD INSTALL -l library lark_*.tar.gz
	$(WITH_LARK) Rscript tools/test.R

install:
	sh tools/setup.sh codetools posterior withr
	mkdir -p out/library
	R CMD INSTALL --preclean --clean -l out/library .

tools:
	sh tools/setup.sh pandoc callr data.table knitr lintr MASS rmarkdown roxygen2 testthat tibble wavethresh

lint: install tools
	cargo fmt $(CARGO_FLAGS) --all --check
	cargo clippy $(CARGO_FLAGS) --locked --workspace --all-targets -- -D warnings
	$(WITH_LARK) Rscript tools/lint.R

generate: install tools
	$(WITH_LARK) Rscript tools/generate.R

check: install tools
	cd out && rm -f lark_*.tar.gz && R CMD build .. && R CMD check --no-manual lark_*.tar.gz

calibrate:
	cargo test $(CARGO_FLAGS) --locked -p lark-core -- --ignored --nocapture

# R 4.5 with dbarts, from conda-forge.
$(CONDA):
	micromamba create -y -q -p $@ -c conda-forge r-base=4.5 r-callr r-codetools r-data.table \
	  r-dbarts r-e1071 r-mass r-mgcv r-mlbench r-posterior r-ranger \
	  r-testthat r-tibble r-withr

conda: $(CONDA)
	mkdir -p out/conda-library
	$(WITH_CONDA) LARK_TARGET_DIR=$(CONDA)/target R CMD INSTALL --preclean --clean .

# The tests on the newest R, built with the oldest Rust.
portability:
	test -d out/rust || micromamba create -y -q -p out/rust -c conda-forge rust=1.85
	PATH="$(CURDIR)/out/rust/bin:$$PATH" $(MAKE) conda
	cd tests && $(WITH_CONDA) NOT_CRAN=true Rscript testthat.R

bench: install conda
	sh tools/setup.sh mgcv waveslim
	$(WITH_CONDA) Rscript bench/signals.R
	$(WITH_LARK) Rscript bench/curves.R
	$(WITH_LARK) Rscript bench/families.R
	$(WITH_CONDA) Rscript bench/talk.R
	$(WITH_CONDA) Rscript bench/selection.R
	$(WITH_CONDA) Rscript bench/tables.R

figure2: install
	sh tools/setup.sh waveslim
	$(WITH_LARK) Rscript bench/figure2.R
