#!/bin/sh
# The image's entry point. Started as root, it becomes the owner of the mounted folder, so that
# `compose run` and `compose up` share one workspace, and outputs belong to the user.
set -eu
if [ "$(id -u)" = 0 ]; then
    owner=$(stat -c %u:%g .)
    [ "$(stat -c %u:%g "$ONTOLACE_HOME" 2> /dev/null)" = "$owner" ] || chown -R "$owner" "$(dirname "$ONTOLACE_HOME")"
    exec setpriv --reuid "${owner%:*}" --regid "${owner#*:}" --clear-groups ontolace "$@"
fi
exec ontolace "$@"
