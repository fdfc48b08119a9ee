#!/bin/sh
# Writes the clips beside it: half a second at 50 frames a second. Frame n has the grey 10 n.
ramp="color=size=64x48:rate=50:duration=0.5,format=gray,geq=lum=10*N,format=yuv420p"
make() { ffmpeg -v error -y -f lavfi -i "$ramp" -f lavfi -i anullsrc=r=8000:cl=mono -t 0.5 -bitexact "$@"; }
make -c:v libx264 -qp 4 -bsf:v filter_units=remove_types=6 h264.mp4
make -c:v mpeg4 mpeg4.mp4
make -c:v libvpx-vp9 -lossless 1 -an vp9.webm
make -vn sound.mp4
