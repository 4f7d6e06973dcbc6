zeph_benchmark_suite: e2e
# More arguments, such as [--quick].
zeph_benchmark_arguments: []
zeph_benchmark_timeout: 7200
# The commit of this checkout that is built and measured.
zeph_benchmark_revision: HEAD
zeph_benchmark_packages: [default-jdk-headless, maven, gcc]
zeph_benchmark_results: "{{ playbook_dir }}/results"
