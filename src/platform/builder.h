/* Builds a platform from declarations, and checks them. A mistake is fatal, and names `Builder.place`. */
#pragma once

#include "base/diag.h"
#include "platform/topology.h"

typedef struct {
  Place place; /* of the declaration at hand; the reader keeps it current */
  Platform *platform;
  Map link_by_name; /* hash_text() to 1 + index of its block */
  HostId newest_hosts;
} Builder;

typedef struct {
  const char *name, *prefix, *suffix;
  const char *numbers; /* like "0-15,20" */
  const char *topology, *parameters;
  HostTraits host;
  LinkTraits cable;
  LinkTraits backbone, loopback; /* absent when all zeros */
  double limiter_bandwidth;      /* likewise */
} ClusterSpec;

typedef struct {
  const char *link;
  Direction direction;
} Hop;

Builder builder_create(void);
void builder_add_host(Builder *builder, const char *name, HostTraits traits);
void builder_add_cluster(Builder *builder, const ClusterSpec *spec);
/* For the host or cluster that was added last. */
void builder_add_property(Builder *builder, const char *key, const char *value);
void builder_add_disk(Builder *builder, DiskTraits disk);
void builder_add_link(Builder *builder, const char *name, LinkTraits traits);
void builder_add_route(Builder *builder, const char *from, const char *to, const Hop *hops, size_t hop_count,
                       bool symmetrical);
/* Uses up the builder. */
Platform *builder_finish(Builder *builder);

/* The cluster that serves when the user names no platform. */
Platform *platform_create_default(uint32_t host_count);

/* Like platform_find_host(), but an unknown name is fatal. */
HostId platform_require_host(const Platform *platform, const char *name, Place place);
