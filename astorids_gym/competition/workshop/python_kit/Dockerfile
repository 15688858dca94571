# Serves the agent on port 8080. Try it as the league will: astorids check docker:.{option}
FROM python:3.13-slim
ENV PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1 PIP_ROOT_USER_ACTION=ignore PIP_DISABLE_PIP_VERSION_CHECK=1
# An entry has one CPU, on which more threads only slow each other down.
ENV OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1 NUMBA_NUM_THREADS=1
# Programs that JAX compiles during the build stay in the image.
ENV JAX_COMPILATION_CACHE_DIR=/var/cache/jax JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS=0

# The platform and the dependencies come first, so that a change to the agent rebuilds in seconds.
COPY astorids-gym /platform
RUN pip install --constraint /platform/constraints.txt "/platform{extra}" && astorids serve bots{option} --load-only
WORKDIR /app
COPY requirements.txt ./
RUN pip install --requirement requirements.txt

COPY . .
# Compile now: in the league the disk is read-only. This also fails the build if the agent does not load.
RUN astorids serve my_agent.py{option} --load-only

EXPOSE 8080
CMD ["astorids", "serve", "my_agent.py", "--game", "{game}", "--host", "0.0.0.0", "--port", "8080"]
