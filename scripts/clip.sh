# Sourced by the checks of an install. The system's FFmpeg makes their input and judges their output.

# make_clip FILE: 30 frames of H.264 with AAC sound, and a tag that is not UTF-8.
make_clip() {
  ffmpeg -v error -nostdin -f lavfi -i testsrc2=size=640x360:rate=30:duration=1 \
    -f lavfi -i sine=duration=1 -pix_fmt yuv420p -colorspace bt709 \
    -metadata title=$'Caf\xe9' "$1"
}

# check_clip RENDERED ORIGINAL: every frame and the sound, and the same picture with objects on it.
check_clip() {
  local streams psnr_db
  streams=$(ffprobe -v error -count_frames -of csv=p=0 \
    -show_entries stream=codec_name,width,height,nb_read_frames "$1" | xargs)
  [[ $streams == "h264,640,360,30 aac,"* ]] || { echo "$1 holds $streams" >&2; return 1; }
  psnr_db=$(ffmpeg -nostdin -i "$1" -i "$2" -lavfi psnr -f null - 2>&1 | grep -oP 'PSNR y:\K\w+')
  # A black picture has about 7 dB, and one without objects over 30.
  ((15 <= psnr_db && psnr_db < 30)) || { echo "$1 has $psnr_db dB against $2" >&2; return 1; }
}
