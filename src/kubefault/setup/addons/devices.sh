# shellcheck shell=bash
mkdir -p /var/lib/lab-devices
touch /var/lib/lab-devices/{0..3}
start_program devices
wait_until 180 has_logged lab-devices 'devices: '
