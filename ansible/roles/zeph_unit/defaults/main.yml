# The including role sets zeph_unit_name, zeph_unit_description and zeph_unit_command, and
# zeph_unit_stale if a file that the service reads at its start has changed.
zeph_unit_environment: {}
zeph_unit_stale: false
