#!/bin/sh
# Registers the bundle that this script lies in for the current user: menu entry, icon and .nerdiag files.
set -eu
bundle=$(cd "$(dirname "$0")" && pwd)
share=${XDG_DATA_HOME:-$HOME/.local/share}

mkdir -p "$share/applications" "$share/mime/packages" "$share/icons/hicolor/scalable/apps"
{
    grep -v '^Exec=' "$bundle/nerdiag.desktop"
    printf 'Exec="%s/nerdiag-app" %%F\n' "$bundle"
} >"$share/applications/nerdiag.desktop"
cp "$bundle/nerdiag-mime.xml" "$share/mime/packages/nerdiag.xml"
cp "$bundle/nerdiag.svg" "$share/icons/hicolor/scalable/apps/"
if command -v update-mime-database >/dev/null; then update-mime-database "$share/mime"; fi
if command -v update-desktop-database >/dev/null; then update-desktop-database "$share/applications"; fi
echo "nerdiag is in your menu. Leave $bundle where it is."
