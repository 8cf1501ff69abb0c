# Ubuntu 20.04, the default, has Vulkan headers that are too old.
FROM gcr.io/oss-fuzz-base/base-builder:ubuntu-24-04
COPY . $SRC/spvmorph
COPY .clusterfuzzlite/build.sh $SRC/
WORKDIR $SRC/spvmorph
RUN bash -c 'source scripts/common.sh && install_build_packages dpkg-dev'
