zeph_broker_file: "{{ zeph_config_dir }}/broker.properties"
zeph_broker_java: [/usr/bin/env, java, "-Xmx{{ zeph_broker_heap }}", -cp, "{{ zeph_home }}/lib/*"]
