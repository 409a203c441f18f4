#include "engine/resource.h"

#include <stdatomic.h>
#include <stddef.h>

void tutti_resources_add(tutti_resources *list, tutti_resource *resource,
                         const tutti_resource_kind *kind)
{
    *resource = (tutti_resource){kind, list->newest};
    list->newest = resource;
}

void *tutti_resources_find(const tutti_resources *list, const tutti_resource_kind *kind)
{
    tutti_resource *resource = list->newest;

    while (resource && resource->kind != kind)
        resource = resource->older;
    return resource;
}

void tutti_resources_stop(const tutti_resources *list)
{
    for (tutti_resource *resource = list->newest; resource; resource = resource->older)
        if (resource->kind->stop)
            resource->kind->stop(resource);
}

void tutti_resources_resume(const tutti_resources *list, struct tutti_engine *engine)
{
    for (tutti_resource *resource = list->newest; resource; resource = resource->older)
        if (resource->kind->resume)
            resource->kind->resume(resource, engine);
}

void tutti_resources_destroy(tutti_resources *list)
{
    for (tutti_resource *resource; (resource = list->newest);) {
        list->newest = resource->older;
        resource->kind->destroy(resource);
    }
}
