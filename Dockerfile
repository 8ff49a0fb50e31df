FROM python:3.11-slim

RUN --mount=type=bind,target=/source \
    pip install --no-cache-dir -c /source/constraints.txt "/source[hosting]"

RUN useradd --uid 1000 --create-home medley && install -d -o medley -m 700 /var/lib/medley
USER medley
WORKDIR /var/lib/medley
ENV MEDLEY_HOME=/var/lib/medley PYTHONUNBUFFERED=1
VOLUME /var/lib/medley
EXPOSE 8000

CMD ["medley", "start", "--host", "0.0.0.0"]
