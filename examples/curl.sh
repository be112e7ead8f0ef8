#!/usr/bin/env bash
# A tour of the HTTP API. Start `posewire serve`, then: bash curl.sh RECORDING [MODEL]
# It writes into the current folder. POSEWIRE_URL and POSEWIRE_TOKEN name another service.
set -euo pipefail
recording=${1:?Give a recording. "posewire simulate -o dance.json" makes one.}
model=${2:-}

api() {
  curl --silent --show-error --fail-with-body ${POSEWIRE_TOKEN:+--oauth2-bearer "$POSEWIRE_TOKEN"} \
    "${POSEWIRE_URL:-http://127.0.0.1:8787}$1" "${@:2}"
}

rig=mannequin
if [ -n "$model" ]; then
  rig=tour
  api /v1/rigs/$rig --upload-file "$model" > rig-report.json
fi

# A recording, as the pose document and as the animated model.
api "/v1/retarget?rig=$rig" --data-binary "@$recording" > poses.json
api "/v1/retarget?rig=$rig&format=glb" --data-binary "@$recording" > animated.glb

# A live stage: choose its rig, listen to its feed for 3 s, and meanwhile send it frames.
api /v1/stages/tour --request PUT --data "{\"rig\": \"$rig\", \"mirror\": true}" > stage.json
api /v1/stages/tour/poses --no-buffer --max-time 3 > feed.txt 2> /dev/null &
sleep 1
api /v1/stages/tour/frames --data-binary "@$recording"
wait
printf '\n%s poses arrived in feed.txt.\n' "$(grep -c '^event: pose' feed.txt)"
