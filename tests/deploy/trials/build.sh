#!/usr/bin/env bash
# Build deploy/Dockerfile with no registry and no container engine, on a base made by debootstrap.
# Arguments: buildah's storage directory, then any options for `buildah build`. Requires root.
set -euo pipefail
cd "$(dirname "$0")/../../.."
store_directory=$1
shift
buildah=(buildah --root "$store_directory/images" --runroot "$store_directory/run" --storage-driver vfs)
base=localhost/nightchart-base:python$(cat .python-version)

if ! "${buildah[@]}" inspect --type image "$base" >/dev/null 2>&1; then
  container=$("${buildah[@]}" from scratch)
  root_directory=$("${buildah[@]}" mount "$container")
  # In a namespace, so that an interruption leaves nothing mounted in the root directory.
  unshare --mount debootstrap --variant=minbase bookworm "$root_directory" ${DEBIAN_MIRROR:+"$DEBIAN_MIRROR"}
  rm "$root_directory"/var/cache/apt/archives/*.deb
  .venv/bin/python -m tests.deploy.trials.install_python "$root_directory"
  "${buildah[@]}" config --env PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin "$container"
  "${buildah[@]}" commit --quiet --rm "$container" "$base"
fi

options=(--build-arg "BASE_IMAGE=$base")
for name in HF_ENDPOINT HF_HUB_DISABLE_XET HF_HUB_{DOWNLOAD,ETAG}_TIMEOUT; do
  options+=(${!name:+--build-arg "$name=${!name}"})
done
options+=(${SSL_CERT_FILE:+--secret "id=ca,src=$SSL_CERT_FILE"})
options+=(${PIP_CONFIG_FILE:+--secret "id=pip,src=$PIP_CONFIG_FILE"})

"${buildah[@]}" build --isolation chroot --pull-never "${options[@]}" "$@" \
  --file deploy/Dockerfile --tag localhost/nightchart .
"${buildah[@]}" rmi --prune >/dev/null
"${buildah[@]}" images localhost/nightchart
