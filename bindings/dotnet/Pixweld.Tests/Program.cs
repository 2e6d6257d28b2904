// Checks the binding against the command line's bytes. It needs only the .NET runtime, so it can be carried
// to a machine with a GPU.
using System.Reflection;
using Pixweld.Tests;

Type[] groups =
[
    typeof(Argb), typeof(Errors), typeof(Files), typeof(Formats), typeof(Large), typeof(Lifetimes),
    typeof(RealTime), typeof(Threads),
];
if (args is not [string device, string program, .. string[] chosen]
    || chosen.Except(groups.Select(group => group.Name)).Any())
{
    Console.Error.WriteLine("Usage: Pixweld.Tests cpu|gpu|gpu:N PATH_OF_PIXWELD [GROUP...]");
    Console.Error.WriteLine($"Groups (all): {string.Join(' ', groups.Select(group => group.Name))}");
    return 2;
}

using var command = new Command(program);
int passed = 0;
int failed = 0;
foreach (Type group in groups.Where(group => chosen.Length == 0 || chosen.Contains(group.Name)))
{
    foreach (MethodInfo check in group.GetMethods().Where(method => method.DeclaringType == group))
    {
        try
        {
            var checks = (Checks)Activator.CreateInstance(group)!;
            (checks.Device, checks.Command) = (device, command);
            check.CreateDelegate<Action>(checks)();
            Console.WriteLine($"ok      {group.Name}.{check.Name}");
            passed++;
        }
        catch (Exception error)
        {
            Console.WriteLine($"FAILED  {group.Name}.{check.Name}: {error}");
            failed++;
        }
    }
}
Console.WriteLine($"{passed} passed and {failed} failed on {device}");
return failed == 0 && passed > 0 ? 0 : 1;
