#!/bin/bash
# Copies the files that cudaDoctor reads into a folder, for `cudaDoctor --sysroot=FOLDER`.
# Run it as the user who has the trouble, after a CUDA program has been tried. It needs no root.
set -euo pipefail
shopt -s nullglob

if [[ $# != 1 || $1 == -* || -e $1 ]]; then
    echo "Usage: $0 NEW_FOLDER" >&2
    exit 64
fi
snapshot=$1
mkdir -p "$snapshot"/{dev,sys/bus/pci/devices}

# With cat, because files in /proc and /sys misreport their size, and tar then stores them empty.
copy() {
    for file; do
        [[ -f $file && -r $file ]] || continue
        mkdir -p "$snapshot${file%/*}"
        cat "$file" >"$snapshot$file" 2>/dev/null || rm "$snapshot$file"
    done
}

# For files of which only the presence matters.
mark() {
    for file; do
        [[ -e $file ]] || continue
        mkdir -p "$snapshot${file%/*}"
        : >"$snapshot$file"
    done
}

copy /proc/{modules,devices,cmdline,1/comm,sys/kernel/osrelease} /proc/self/{status,cgroup,limits}
copy /proc/driver/nvidia/{version,gpus/*/information}
copy /sys/module/{nvidia/version,nvidia_uvm/parameters/uvm_disable_hmm,module/parameters/sig_enforce}
copy /sys/power/suspend_stats/success /sys/firmware/efi/efivars/SecureBoot-* /lib/modules/*/modules.dep
copy /sys/bus/pci/devices/*/{vendor,device,class,uevent,resource,numa_node,local_cpulist,iommu_group/type}
copy /sys/bus/pci/devices/*/{current,max}_link_{speed,width}
mark /.dockerenv /run/.containerenv /etc/nv_tegra_release /usr/lib/wsl/lib/libcuda.so.1 /tmp/nvidia-mps
mark /dev/dxg /dev/nvidia-nvswitch*

for name in /proc/[0-9]*/comm; do
    if grep -qs '^nv-fabricmanage' "$name"; then copy "$name"; fi
done

# A node becomes a plain file, which holds the message if opening it fails.
for node in /dev/nvidia{ctl,-uvm,[0-9]*}; do
    [[ -c $node ]] || continue
    LC_ALL=C bash -c ': <>"$0"' "$node" 2>"$snapshot$node" || true
done
