# Tarn's command follows the master and the jar.
spark-submit() { options_exist "${@:4}"; }
