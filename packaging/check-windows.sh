#!/usr/bin/env bash
# Installs the wheel in a Windows Python under Wine, and tries the commands, the window and the tests there.
#
#   check-windows.sh FOLDER [PYTEST ARGUMENTS]
#
# FOLDER keeps Wine's files and the Python for the next run. STEPS chooses among "install commands window tests".
# It needs wine, wine64, gcc, micromamba and the programs in debian-packages.txt.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
mkdir -p "${1:?Give a folder for Wine and its Python.}"
folder=$(cd "$1" && pwd)
shift

# Wine's own C runtime lacks functions that NumPy calls, so the one that comes with Python goes first.
export WINEPREFIX=$folder/wine WINEDEBUG=-all WINEDLLOVERRIDES="ucrtbase=n,b;mscoree=;mshtml=;winemenubuilder.exe="
export LC_ALL=C.UTF-8 WINEPATH='C:\python;C:\python\Scripts'
unset PYTHONPATH PYTHONPYCACHEPREFIX PYTHONDONTWRITEBYTECODE PYTHONUTF8 PYTHONIOENCODING QT_QPA_PLATFORM DISPLAY
drive=$WINEPREFIX/drive_c

# Python under Wine starts only if its standard streams are pipes.
python() { true | wine 'C:\python\python.exe' "$@" 2>&1 | cat; }

# Two libraries that Windows has and Wine 8 lacks: random numbers for packages in Rust, and colours for Qt.
fill_gaps() {
    printf 'EXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$folder/random.def"
    ld -m i386pep --shared -e 0 -o "$drive/python/bcryptprimitives.dll" "$folder/random.def"
    gcc -c -mabi=ms -fpie -fno-ident -fno-stack-protector -fno-asynchronous-unwind-tables \
        -o "$folder/colours.o" "$root/packaging/wine-colours.c"
    objcopy -R '.note*' "$folder/colours.o"
    ld -m i386pep --shared -e 0 --export-all-symbols -o "$drive/python/Windows.UI.ViewManagement.dll" "$folder/colours.o"
}

prepare() {
    wine winecfg -v win10
    # Wine links Documents and the like to the real home.
    find "$drive/users" -maxdepth 2 -type l -exec ln -sfnT "$folder" {} \;
    if [ ! -d "$drive/python" ]; then
        micromamba create -qy -p "$drive/python" --platform win-64 -c conda-forge python=3.11
        # Pure packages land in Linux's place, and Wine would confuse that folder with Lib.
        rm -rf "$drive/python/lib"
    fi
    fill_gaps
    for language in en zh-cn ar hi und-zsye; do  # The last is emoji.
        cp "$(fc-match -f '%{file}' "sans-serif:lang=$language")" "$drive/windows/Fonts"
    done
    python -m ensurepip >/dev/null
    # The pinned Qt needs more that Wine 8 lacks.
    sed -E 's/^(pyside6-essentials|shiboken6)==.*/\1==6.8.3/' "$root/packaging/pins.txt" >"$folder/pins.txt"
    # These two are published as source only.
    python3 -m pip wheel -q --no-deps -w "$folder/wheels" -c "$folder/pins.txt" seqeval docopt
    # pip judges markers by the system that it runs on, so what only Windows needs is named.
    python3 -m pip download -q --platform win_amd64 --python-version 3.11 --only-binary :all: \
        -d "$folder/wheels" -f "$folder/wheels" -c "$folder/pins.txt" "$1[dev]" colorama tzdata pywin32-ctypes
    rm "$folder"/wheels/nerdiag-*.whl
    python -m pip --isolated install -q --no-index --no-compile -f "Z:$folder/wheels" "Z:$1[dev]"
    touch "$folder/prepared"
}

install() {
    rm -rf "$folder"/nerdiag-*.whl "$drive/checkout"
    python3 -m pip wheel -q --no-deps -w "$folder" "$root"
    local wheel=("$folder"/nerdiag-*.whl)
    [ -e "$folder/prepared" ] || prepare "${wheel[0]}"
    python -m pip --isolated install -q --no-index --no-compile --no-deps --force-reinstall "Z:${wheel[0]}"
    # The checkout without its packages, so that the tests can only import the installed ones.
    mkdir "$drive/checkout"
    git -C "$root" ls-files -zco --exclude-standard -- ':!nerdiag' ':!ui' |
        tar -c -C "$root" --null -T - --ignore-failed-read | tar -x -C "$drive/checkout"
}

commands() { python 'C:\checkout\packaging\smoke.py' 'C:\python\Scripts\nerdiag.exe'; }

window() { wineserver --wait && (cd "$root" && python3 -m tests.screen.under_wine "$folder/screens"); }

tests() { (cd "$drive/checkout" && python -m pytest "$@"); }

for step in ${STEPS:-install commands window tests}; do
    "$step" "$@"
done
