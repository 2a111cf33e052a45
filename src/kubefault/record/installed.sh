# shellcheck shell=bash
# What a step or a fault may install on purpose: unit drop-ins and AppArmor profiles.
for file in /{etc,run}/systemd/system/*.d/*.conf; do
    [[ ! -e $file ]] || printf 'drop-in\t%s\n' "$file"
done
if [[ -e /sys/kernel/security/apparmor/profiles ]]; then
    while read -r profile; do
        printf 'profile\t%s\n' "${profile% (*}"
    done </sys/kernel/security/apparmor/profiles
fi
